# For each stack: the files that declare it, the suffixes of its sources, and the frameworks to look for in those files.
stacks:
  Node.js:
    manifests: package.json
    suffixes: js jsx mjs cjs ts tsx vue svelte
    version: '"node"\s*:\s*"([^"]+)"'
    frameworks: express fastify koa @nestjs/core next nuxt react vue svelte @angular/core prisma mongoose jest vitest mocha
  Python:
    manifests: pyproject.toml setup.cfg setup.py requirements.txt
    suffixes: py ipynb
    version: '(?m)(?:requires-python|python_requires|^python)\s*=\s*["'']?([^"''\n]*\d)'
    frameworks: >-
      django flask fastapi starlette aiohttp werkzeug sqlalchemy celery pydantic click pandas numpy torch tensorflow jax
      scikit-learn pytest
  Go:
    manifests: go.mod
    suffixes: go
    version: '(?m)^go (\d[\d.]*)'
    frameworks: gin echo fiber chi mux grpc gorm cobra testify
  Rust:
    manifests: Cargo.toml
    suffixes: rs
    version: 'rust-version\s*=\s*"([\d.]+)"'
    frameworks: actix-web axum rocket warp tokio diesel sqlx serde clap
  Ruby:
    manifests: Gemfile
    suffixes: rb
    version: '(?m)^ruby\s*\(?["'']([^"'']+)'
    frameworks: rails sinatra hanami sidekiq devise rspec minitest
  PHP:
    manifests: composer.json
    suffixes: php
    version: '"php"\s*:\s*"([^"]+)"'
    frameworks: laravel symfony slim doctrine phpunit
  Java:
    manifests: pom.xml build.gradle build.gradle.kts
    suffixes: java kt scala
    version: '(?:<(?:java\.version|maven\.compiler\.(?:source|release))>|sourceCompatibility\s*=\s*\D{0,22}|JavaLanguageVersion\.of\(|jvmToolchain\()(\d[\d._]*)'
    frameworks: spring-boot springframework quarkus micronaut ktor hibernate junit

# What each stack calls the parts of a kind of work. A topic with one of the cues is searched for under these names too.
# An underscore joins the words of a phrase. `any` holds for every stack, and for a project with no manifest.
domains:
  authentication:
    cues: authentication auth login jwt oauth sso
    any: authenticate auth_middleware jwt oauth
    Node.js: passport require_auth auth_guard
    Python: login_required auth_backend auth_decorator
    Go: auth_handler
    Rust: auth_guard
    Ruby: devise
    PHP: auth_guard
    Java: security_filter auth_filter auth_interceptor security_config
  endpoints:
    cues: api endpoint route rest
    any: endpoint
    Node.js: router controller
    Python: route blueprint api_view urlpatterns
    Go: router handle_func
    Rust: route
    Ruby: controller
    PHP: controller route
    Java: controller request_mapping get_mapping
  persistence:
    cues: database schema migration orm sql
    any: migration
    Node.js: prisma knex sequelize mongoose
    Python: sqlalchemy alembic models_model
    Go: gorm sqlx
    Rust: diesel sqlx
    Ruby: active_record
    PHP: eloquent doctrine
    Java: jpa_repository entity_manager
  background work:
    cues: background job cron scheduler
    any: scheduler cron
    Node.js: bullmq
    Python: celery shared_task
    Go: worker_pool
    Rust: tokio_spawn
    Ruby: sidekiq active_job
    PHP: should_queue
    Java: executor_service
  caching:
    cues: cache memoize
    any: redis memcached
    Python: lru_cache
    Ruby: rails_cache
    Java: cacheable
  logging:
    cues: logging
    any: logger
    Node.js: winston pino
    Python: structlog
    Go: slog zap
    Rust: tracing
    PHP: monolog
    Java: slf4j
