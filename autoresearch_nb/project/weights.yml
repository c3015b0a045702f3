# What each sign adds to the log-odds that a value is meant. Written by training/fit_code_matches.py.
with models:
  agrees: -3.36
  any: -8.92
  aside: -2.18
  both defaults: 1.67
  bound: 0.56
  config: 1.89
  count: 0.42
  default said: 3.0
  far apart: -2.24
  few agree: 2.84
  file found: 1.34
  labels alike: 2.93
  length: 1.41
  line alike: 1.32
  list: -3.19
  listed: 0.66
  measure: -0.89
  migration: -2.56
  name alike: 5.48
  name said: 1.41
  name unsaid: -0.9
  no period: -2.8
  same count: 0.11
  same length: 0.64
  same measure: 1.78
  series: 2.25
  statement explained: 2.37
  switch: -2.56
  text: -4.11
  unit: 2.3
  words shared: 1.96
  zero or one: -1.36
words alone:
  agrees: -2.6
  any: -8.74
  aside: -2.25
  both defaults: 1.61
  bound: 0.64
  config: 1.94
  count: 0.57
  default said: 3.28
  far apart: -2.21
  few agree: 2.32
  file found: 2.71
  length: 0.78
  list: -3.08
  listed: 0.96
  measure: -0.61
  migration: -1.98
  name said: 2.6
  name unsaid: -0.83
  no period: -2.52
  same count: 0.58
  same length: 1.53
  same measure: 1.39
  series: 1.89
  statement explained: 4.99
  switch: -2.11
  text: -4.29
  unit: 2.61
  words shared: 2.91
  zero or one: -1.07
