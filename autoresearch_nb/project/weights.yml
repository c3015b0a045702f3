with models:
  agrees: -3.3
  any: -8.7
  aside: -2.32
  both defaults: 1.68
  bound: 0.61
  config: 1.25
  constant: 1.06
  count: 0.51
  default said: 2.98
  far apart: -2.16
  few agree: 2.88
  file found: 0.65
  labels alike: 3.19
  length: 1.33
  line alike: 1.33
  list: -3.28
  listed: 0.3
  measure: -0.53
  migration: -2.71
  name alike: 5.59
  name said: 1.29
  name unsaid: -1.72
  no period: -2.58
  same count: -0.01
  same length: 0.66
  same measure: 1.4
  series: 2.12
  statement explained: 2.28
  switch: -2.56
  text: -4.17
  unit: 2.36
  words shared: 2.03
  zero or one: -1.17
words alone:
  agrees: -2.54
  any: -8.45
  aside: -2.32
  both defaults: 1.63
  bound: 0.72
  config: 1.26
  constant: 1.0
  count: 0.64
  default said: 3.25
  far apart: -2.1
  few agree: 2.4
  file found: 2.13
  length: 0.74
  list: -3.21
  listed: 0.58
  measure: -0.25
  migration: -1.95
  name said: 2.5
  name unsaid: -1.8
  no period: -2.29
  same count: 0.51
  same length: 1.52
  same measure: 1.05
  series: 1.74
  statement explained: 4.98
  switch: -2.04
  text: -4.33
  unit: 2.64
  words shared: 2.99
  zero or one: -0.87
