# How programs keep their values. Each list is split on spaces.

# The suffixes of each tree-sitter grammar: its package, and the function that gives it if that is not `language`.
grammars:
  python: py pyi ipynb
  javascript: js jsx mjs cjs
  typescript.language_typescript: ts
  typescript.language_tsx: tsx
  go: go
  java: java
  rust: rs
  ruby: rb rake
  c_sharp: cs
  php.language_php: php

# What the grammars call each kind of node. One list serves them all.
nodes:
  class: >-
    class_definition class_declaration abstract_class_declaration type_spec record_declaration struct_declaration
    struct_item enum_item trait_item class module
  # These lend their name to what stands in them, and define nothing to follow.
  scope: impl_item interface_declaration enum_declaration
  function: >-
    function_definition function_declaration method_definition method_declaration constructor_declaration function_item
    method singleton_method
  lambda: arrow_function function_expression func_literal lambda lambda_expression
  bases: class_heritage superclass base_list base_clause
  block: block statement_block compound_statement do_block
  assignment: >-
    assignment variable_declarator assignment_expression public_field_definition field_definition const_spec var_spec
    short_var_declaration assignment_statement const_item static_item let_declaration operator_assignment const_element
    property_element property_declaration field_declaration type_alias_declaration
  parameter: >-
    default_parameter typed_default_parameter assignment_pattern object_assignment_pattern required_parameter
    optional_parameter keyword_parameter parameter formal_parameter simple_parameter
  entry: keyword_argument pair keyed_element field_initializer element_value_pair array_element_initializer
  # An entry if it has a name, and else only a wrapper.
  argument: argument attribute_argument
  call: >-
    call call_expression new_expression method_invocation invocation_expression object_creation_expression
    composite_literal struct_expression function_call_expression member_call_expression scoped_call_expression
    annotation marker_annotation attribute
  binary: binary_operator binary_expression binary comparison_operator boolean_operator
  wrapper: parenthesized_expression parenthesized_statements unary_operator unary_expression unary prefix_unary_expression
  list: list tuple set array array_expression
  # These hold the members of a list too, or else named entries.
  members: >-
    literal_value array_creation_expression array_initializer initializer_expression collection_expression union_type
    string_array symbol_array type_parameter
  choice: conditional_expression ternary_expression conditional
  range: range range_expression
  condition: if_statement if if_modifier if_expression elif_clause elsif
  handler: except_clause catch_clause rescue
  number: >-
    integer float number int_literal float_literal integer_literal real_literal decimal_integer_literal
    decimal_floating_point_literal
  string: string string_literal interpreted_string_literal raw_string_literal encapsed_string simple_symbol
  comment: comment line_comment block_comment
  # A number in one of these is a position, a case or a piece of layout.
  aside: >-
    subscript subscript_expression index_expression element_reference element_access_expression array_access slice
    slice_expression for_clause jsx_attribute jsx_expression augmented_assignment augmented_assignment_expression
    compound_assignment_expr enum_body assert_statement macro_invocation

# How a line opens if it is a comment, a text or an import.
no_logic: ["#", "//", "/*", "*", "\"", "'", "<", "import ", "from ", "use ", "using ", "require", "package ", "namespace "]

# What the words in a name do.
words:
  max: max maximum lte le lt longest cap
  min: min minimum gte ge gt shortest
  length: length len strlen varchar nvarchar char chars characters string str runes rune maxlength minlength
  switch: enable enabled allow allowed use is has should can active flag
  denial: disable disabled disallow no not skip deny without never prevent
  time: >-
    time timeout ttl age expire expires expiry expiration lifetime duration interval delay period window frequency
    retention wait sleep backoff cooldown deadline lockout validity
  count: count limit size capacity attempts retries amount total threshold rate throttle
  layout: height width padding margin radius opacity font cols color offset px status
  # In a path: pages, scripts and made-up data, whose numbers seldom rule the product.
  aside: jsx tsx vue svelte static assets scripts sh fake dummy sample seed seeds testing bundle
  size: size bytes memory quota length upload body storage limit
  # In a name or a path: it is there to be set.
  config: config settings constants env args
  # In a name or a path: it is about how often something happens.
  period: interval frequency every cron schedule scheduled refresh poll period rate run job
  # A text whose name ends in one of these is never read.
  secret: password passwords passwd pwd pass passphrase secret secrets token tokens key keys apikey salt pepper credential credentials pin
  # In a statement: it speaks of what holds until somebody chooses.
  default: default defaults unless otherwise initially initial fresh new newly box start starts
  # How a value gets to its name. They say nothing of what it is.
  plumbing: >-
    a add after ago and args as at attribute before bool boolean by cfg choices class column config configuration const ctx
    date datetime db def default defaults delta dev else enum env environ err false fetch field fields float for from get
    getenv go has i in index init int integer is it js left literal long main map mapped math mb models must non now
    nonzero zero num number of ok opt option options opts or os param params parse parsed process prop property props ptr py
    raw req rule rules s self set setting settings some span src string str t the this timedelta timespan to true type
    u uint unwrap usize utc util utils val valid validate validates validation validator validators value values var
    with within x z

units:
  ms: ms milli millis millisecond milliseconds msec
  sec: sec secs second seconds
  min: mins minute minutes
  hour: hour hours hrs
  day: day days
  week: week weeks
  month: month months
  year: year years
  byte: byte bytes
  kb: kb kib kibi kilo kilobyte kilobytes
  mb: mb mib mebi mega megabyte megabytes
  gb: gb gib gibi giga gigabyte gigabytes

# What a word in a field's definition demands of it, unless `false` follows.
demands:
  required: required presence notnull notblank notempty notnullable isrequired isnotempty nonempty
  optional: nullable null allownull optional isoptional blank
  unique: unique uniqueness isunique

# What code writes for a word. The embedded model knows synonyms, and few of these.
alike:
  - password pwd pass passwd
  - database db
  - connection conn conns
  - message msg
  - image img picture photo
  - login signin auth authentication logon
  - signup register registration
  - url address link uri
  - email mail smtp
  - expire expiry expiration ttl lifetime age valid last duration
  - retention keep old age purge cleanup
  - interval every frequency period poll
  - attempt try retry tries
  - timeout deadline
  - delay wait backoff sleep
  - size big large bytes
  - worker thread concurrency parallel
  - delete remove purge
  - session login signin sign logout
  - language locale lang
  - feed rss atom
  - upload attachment payload content
  - failure fail wrong

# What is often chosen, and its well-known options. A slash joins the names of the same option.
rivals:
  visibility: public private unlisted protected internal
  theme: light dark auto/automatic/system
  log level: trace debug/verbose info/information warn/warning error fatal/critical
  role: admin/administrator owner editor moderator member viewer/reader guest user
  sort order: ascending/asc descending/desc
  view: list grid table gallery cards
  database: postgres/postgresql/pgsql/pg mysql/mariadb sqlite mongodb/mongo oracle mssql
  store: redis memcached memory file/filesystem/disk/local database cookie
  mail: smtp sendmail sendgrid mailgun postmark ses
  search: elasticsearch meilisearch solr bleve typesense lucene
  hash: bcrypt argon scrypt pbkdf sha md
  image type: png jpeg/jpg gif webp svg avif heic tiff bmp pdf
  format: json xml csv yaml html markdown
  currency: usd/dollar eur/euro gbp/pound/sterling jpy/yen chf/franc inr/rupee cny/yuan
  language: english/en german/de french/fr spanish/es italian portuguese/pt dutch/nl russian/ru chinese/zh japanese/ja
  time zone: utc/gmt europe/european/berlin/paris/london/cet america/eastern/pacific asia/tokyo
  units: metric/celsius imperial/fahrenheit
  week: monday saturday sunday
  color colour: red orange yellow green blue purple grey/gray black white

# Files with one of these in their path, and no grammar, hold numbers that are not settings.
not_settings: lang locale locales i18n translations messages tsconfig eslintrc openapi swagger hbs cshtml erb twig less proto resx

# In a statement: words that turn it round.
denials: >-
  no not never cannot t nobody nothing none false off disabled closed forbidden blocked optional drop dropped stop refused
  rejected
# In a comment or a document: words that mark a rule, beside a denial or a number.
binding: always only must default once least most
# Words that put a demand on a field. "Optional" is "required", denied.
demanding:
  unique: unique same duplicate duplicates
  required: required require requires mandatory need needs optional must
# Words that open a clause.
conjunctions: unless if when until although but
# In a name, these make a number a count even beside a word for a time: `retries_before_backoff`.
counts: count retries attempts tries factor
