# Real bugs, each by the commit that fixed it and added `tests`. The symptoms are model-written, and `at_fault` is
# model-labelled from that commit. Keep this file from whoever debugs them.
- project: miyuchina/mistletoe
  fix: d23a054b2951ba93027230ef7b39c9403a635b4e
  symptom: 'One of our users'' comments takes the page down. We censor words with asterisks before rendering, and
    `mistletoe.markdown("Ch******her R**a, Bu*****ly In****nt, j**n ko***ob, ji*yu, M**s, Ch****us, M*")` gives
    `IndexError: string index out of range`. Other censored comments render fine.'
  at_fault:
  - mistletoe/core_tokens.py:Delimiter.remove
  tests:
  - test/test_core_tokens.py
  - test/test_span_token.py
  needs:
  - pytest
  - parameterized
  - pygments
- project: jg-rp/python-jsonpath
  fix: 02e332cddfea5ed04b5b919ec6eaa749c404f5a7
  symptom: 'Records go missing from a query. `jsonpath.findall("$[?@.id && @.active]", [{"id": 1, "active": True},
    {"id": 2, "active": False}])` gives only the first record, though `$[?@.id]` and `$[?@.active]` each give both.
    Another JSONPath library gives both for all three.'
  at_fault:
  - jsonpath/filter.py:InfixExpression.evaluate
  - jsonpath/filter.py:InfixExpression.evaluate_async
  tests:
  - tests/test_find.py
  needs:
  - pytest
- project: miyuchina/mistletoe
  fix: 5f4c550e57a0c20d8b1f9afb1e68592b32afd466
  symptom: We reformat our docs by parsing them and writing them back as Markdown, and some text has silently disappeared.
    One page had an image whose title runs over four lines, and afterwards the title had three. Most pages come
    back unchanged.
  at_fault:
  - mistletoe/markdown_renderer.py:MarkdownRenderer.fragments_to_lines
  tests:
  - test/test_markdown_renderer.py
  needs:
  - pytest
  - parameterized
  - pygments
- project: jg-rp/python-jsonpath
  fix: 3e9f1443d58c58006eafe26b4f33762819dc72d3
  symptom: 'We store `match.path` from `jsonpath.finditer("$..*", data)` and query with it later. That works for
    nearly all our data, but for `{"C:\\temp\\": {"size": 1}}` the stored path of the size raises a syntax error
    when we pass it to `findall`.'
  at_fault:
  - jsonpath/lex.py:Lexer.__init__
  tests:
  - tests/test_escaped_backslash_string_literals.py
  needs:
  - pytest
- project: jg-rp/python-jsonpath
  fix: 56a8358e79c5f0c3580a794c5c73e0428733a4b2
  symptom: '`jsonpath.findall("users", data)` works, but `jsonpath.findall("orders", data)` raises JSONPathSyntaxError,
    with `data = {"users": [1], "orders": [2]}`. I can''t see what is different about the two.'
  at_fault:
  - jsonpath/lex.py:Lexer
  - jsonpath/lex.py:Lexer.compile_rules
  tests:
  - tests/test_find.py
  - tests/test_lex.py
  needs:
  - pytest
