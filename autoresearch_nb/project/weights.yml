# What each sign adds to the log-odds that a value is meant. Written by training/fit_code_matches.py.
with models:
  agrees: -1.11
  any: -7.34
  aside: -2.87
  bound: 0.35
  count: -1.07
  far apart: -2.51
  few agree: 1.44
  file found: 2.28
  labels alike: 3.12
  length: -0.19
  line alike: 1.71
  listed: 0.48
  measure: -2.52
  migration: -2.38
  name alike: 6.04
  name said: 2.44
  name unsaid: -1.27
  same count: -0.15
  same length: 0.48
  same measure: 2.36
  second word: -0.69
  statement explained: 3.76
  switch: -3.56
  unit: 1.55
  words shared: 1.36
  zero or one: -0.89
words alone:
  agrees: -0.75
  any: -6.82
  aside: -3.12
  bound: 0.73
  count: -0.14
  far apart: -2.57
  few agree: 1.17
  file found: 3.23
  length: -1.69
  listed: 1.07
  measure: -2.23
  migration: -1.34
  name said: 3.31
  name unsaid: -0.44
  same count: 0.22
  same length: 2.17
  same measure: 2.3
  second word: 1.38
  statement explained: 6.71
  switch: -2.76
  unit: 2.18
  words shared: 1.55
  zero or one: -1.09
