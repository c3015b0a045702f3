# The words by which a log is read. Names are in lower case, with _ for a space or a hyphen.

# Whole column names for each role, the likeliest first.
columns:
  iteration: >-
    iteration iter run round gen generation experiment exp trial attempt step cycle experiment_id exp_id run_id
    trial_id candidate_id iteration_id run_number exp_num id index no num #
  metric: metric metric_value metric_after primary_metric new_metric
  likely_metric: score value objective result
  status: status decision verdict outcome result action state accepted kept keep improved
  description: >-
    description desc change change_summary change_description changes idea hypothesis experiment summary note notes
    detail details comment comments message name label strategy
  direction: metric_direction direction best_direction
  metric_name: metric_name primary_metric_name
  segment: segment session
  noise: noise metric_std std stdev stddev sd
  readings: readings samples
  step: step global_step _step steps_done training_iteration total_timesteps time/total_timesteps epoch
  time: start_time created created_at started_at datetime_start timestamp datetime date
  # In a table of several curves: whose curve a row is of, and which metric its `value` is.
  series: run run_id trial trial_id fold seed version
  tag: tag key name metric metric_name variable

# By these, a table is one that our own loop wrote.
own_columns: guard_metric reason readings
ray_columns: >-
  done pid time_this_iter_s time_total_s time_since_restore iterations_since_restore timesteps_since_restore
  timesteps_total episodes_total warmup_time should_checkpoint

# How a tool says that a trial ended.
states:
  finished: complete completed finished terminated
  failed: fail failed error crashed
  unfinished: pruned running waiting scheduled killed pending paused infeasible

# A status column of one of these names may hold yes and no.
yes_or_no: accepted kept keep improved
"yes": "1 1.0 true yes y"
"no": "0 0.0 false no n"

# The last word in the name of a column that is no measurement: parent_id is one, and branch_coverage is not.
labels: commit sha hash ref id branch tag timestamp ts date datetime at utc seed version parent confidence

# Words anywhere in a column's name.
derived: >-
  delta diff improvement change gain before old prev previous baseline guard threshold std stdev stddev
  stderr noise readings
costs: >-
  memory mem vram ram gb mb time seconds secs sec s minutes min mins duration elapsed runtime wall usd cost params
  steps epochs n num
clocks: time duration elapsed runtime wall walltime seconds secs sec second eta
resources: memory mem vram ram size bytes kb mb gb system gpu cpu fps
settings: >-
  lr learning momentum decay dropout batch norm flos tokens param params config depth estimators layers units epochs
  alpha gamma epsilon fraction rank seed fold
files: path dir file checkpoint ckpt
negated: neg negative
splits:
  validation: val valid validation eval evaluation dev cv holdout
  test: test testing
  train: train training

# Whole names. A counter is never the metric, and what a tool ranks its own results by comes first (higher is better).
counters: epoch step iter iteration batch batch_idx iterations pid index
headline: >-
  metrics/map50_95(b) metrics/map_0.5:0.95 metrics/accuracy_top1 mean_test_score episode_reward_mean
  env_runners/episode_return_mean env_runners_episode_return_mean rollout/ep_rew_mean ep_rew_mean

statuses:
  baseline: baseline base initial init
  keep: keep kept accept accepted improved adopt adopted promote promoted best new_best
  discard: discard discarded revert reverted reject rejected rollback rolled_back regressed worse no_improvement
  crash: crash crashed error errored exception oom timeout timed_out
# A crash if there is no number, and otherwise a verdict on the number.
failures: fail failed failure
# Nothing was measured, so a 0 only fills the cell.
unmeasured: no_op noop hook_blocked metric_error skip skipped interrupted invalid pending running blocked

directions:
  lower: lower lower_is_better lower_better low min minimize minimise minimum down decrease less smaller
  higher: higher higher_is_better higher_better high max maximize maximise maximum up increase more larger greater

# Words in a metric's name that tell its direction. "score" is not among them: many scores are better when lower.
better_when:
  lower: >-
    loss bpb bpc ppl perplexity nll error errors err mse rmse mae mape rmsle wer cer fid latency time duration seconds
    secs ms us µs μs ns runtime memory size bytes kb mb cost gas failures failing failed defects bugs warnings
    violations regret drawdown brier logloss allocations allocs crossentropy msle smape
  higher: >-
    accuracy acc auc auroc f1 precision recall bleu rouge ndcg mrr map iou miou dice psnr ssim r2 reward sharpe profit
    coverage throughput speedup fps qps rps tps tflops gflops mfu passed passing pass success win elo rew likelihood rougel
    mcc matthews pearson spearmanr
# An amount in a unit of time is a speed.
rates: per_s per_sec per_second /s /sec

missing: ["", "-", "--", "---", "—", "–", "?", n/a, N/A, na, NA, nan, NaN, NAN, none, None, NONE, "null", "NULL", "#N/A"]
