themes:
  retry: retry backoff redeliver resend reconnect
  cache: cache memoize ttl cdn
  auth: password login authentication authenticate authorization authorize oauth sso mfa 2fa logout credential permission signin
  upload: upload attachment
  payment: payment billing invoice refund checkout subscription charge
  pricing: pricing tier paywall freemium monetize monetise
  keys: rotate rotation certificate keystore
  search: search autocomplete
  migration: migrate migration upgrade rewrite refactor replace deprecate
  notify: notification notify webhook sms reminder digest newsletter
  queue: queue worker cron scheduler kafka celery asynchronous async background
  api: api endpoint rest graphql grpc sdk gateway websocket cli
  ml: train classifier classify accuracy inference predict forecast embedding llm neural retrain hyperparameter
  data: etl ingest import export csv dataset warehouse sync pipeline
  speed: speed faster latency performance throughput optimize optimise slow
  throttle: throttle quota ratelimit
  privacy: gdpr hipaa pii personal erase anonymize consent privacy retention
  screen: ui ux screen page dashboard form button onboarding wizard theme
  process: process workflow approval approve procurement expense hiring policy handover escalation
  study: paper study survey research report essay literature hypothesis
domains:
  software: api service library database server code bug cache queue retry endpoint cli refactor pipeline deploy test
  product: customer ui ux onboarding dashboard screen signup feature app mobile checkout design conversion page
  security: security auth authentication password login token encrypt permission gdpr hipaa soc2 pci compliance audit secret privacy sso
  business: pricing tier revenue approval workflow vendor budget team staff hiring procurement expense sla roi department contract onboard finance sales policy
  content: article blog guide documentation docs paper study survey research report essay tutorial course book literature newsletter hypothesis
