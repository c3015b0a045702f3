# What each sign adds to the log-odds that a value is meant. Written by training/fit_code_matches.py.
with models:
  agrees: -3.45
  any: -8.57
  aside: -2.31
  both defaults: 1.97
  bound: 0.73
  config: 1.35
  constant: 1.13
  count: 0.47
  default said: 3.11
  far apart: -2.18
  few agree: 2.74
  file found: 0.75
  labels alike: 3.53
  length: 1.2
  line alike: 1.41
  list: -3.35
  listed: 0.25
  measure: -0.55
  migration: -2.95
  name alike: 4.88
  name said: 0.81
  name unsaid: -2.36
  no period: -2.61
  same count: 0.01
  same length: 0.77
  same measure: 1.5
  series: 2.32
  statement explained: 2.72
  switch: -2.45
  text: -3.9
  unit: 2.23
  words shared: 2.14
  zero or one: -1.18
words alone:
  agrees: -2.85
  any: -7.92
  aside: -2.36
  both defaults: 1.85
  bound: 0.75
  config: 1.16
  constant: 0.98
  count: 0.76
  default said: 3.42
  far apart: -2.11
  few agree: 2.49
  file found: 2.06
  length: 0.34
  list: -3.18
  listed: 0.72
  measure: -0.28
  migration: -3.11
  name said: 1.77
  name unsaid: -2.02
  no period: -2.47
  same count: 0.38
  same length: 1.84
  same measure: 1.35
  series: 2.05
  statement explained: 4.41
  switch: -1.66
  text: -3.9
  unit: 2.41
  words shared: 3.36
  zero or one: -0.92
