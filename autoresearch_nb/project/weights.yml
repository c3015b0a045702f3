# What each sign adds to the log-odds that a value is meant. Written by training/fit_code_matches.py.
with models:
  agrees: -3.45
  any: -8.8
  aside: -2.32
  both defaults: 1.93
  bound: 0.67
  config: 1.96
  count: 0.39
  default said: 3.06
  far apart: -2.26
  few agree: 2.64
  file found: 1.4
  labels alike: 3.41
  length: 1.32
  line alike: 1.42
  list: -3.25
  listed: 0.63
  measure: -0.97
  migration: -2.87
  name alike: 4.84
  name said: 0.95
  name unsaid: -1.42
  no period: -2.84
  same count: 0.16
  same length: 0.72
  same measure: 1.97
  series: 2.47
  statement explained: 2.7
  switch: -2.5
  text: -3.79
  unit: 2.15
  words shared: 2.04
  zero or one: -1.38
words alone:
  agrees: -2.9
  any: -8.31
  aside: -2.46
  both defaults: 1.84
  bound: 0.69
  config: 1.81
  count: 0.74
  default said: 3.35
  far apart: -2.22
  few agree: 2.44
  file found: 2.64
  length: 0.34
  list: -3.11
  listed: 1.04
  measure: -0.66
  migration: -3.37
  name said: 1.94
  name unsaid: -1.12
  no period: -2.66
  same count: 0.47
  same length: 1.86
  same measure: 1.76
  series: 2.2
  statement explained: 4.43
  switch: -1.75
  text: -3.88
  unit: 2.38
  words shared: 3.34
  zero or one: -1.07
