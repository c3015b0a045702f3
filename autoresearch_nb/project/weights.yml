with models:
  agrees: -3.27
  any: -8.74
  aside: -2.24
  both defaults: 1.62
  bound: 0.57
  config: 1.54
  count: 0.5
  default said: 2.99
  far apart: -2.22
  few agree: 2.84
  file found: 1.04
  labels alike: 3.1
  length: 1.44
  line alike: 1.38
  list: -3.2
  listed: 0.6
  measure: -0.78
  migration: -2.56
  name alike: 5.52
  name said: 1.37
  name unsaid: -1.58
  no period: -2.86
  same count: 0.09
  same length: 0.59
  same measure: 1.72
  series: 2.21
  statement explained: 2.36
  switch: -2.57
  text: -4.13
  unit: 2.29
  words shared: 1.89
  zero or one: -1.42
words alone:
  agrees: -2.51
  any: -8.53
  aside: -2.29
  both defaults: 1.56
  bound: 0.68
  config: 1.56
  count: 0.66
  default said: 3.27
  far apart: -2.18
  few agree: 2.33
  file found: 2.45
  length: 0.8
  list: -3.11
  listed: 0.9
  measure: -0.52
  migration: -1.97
  name said: 2.57
  name unsaid: -1.67
  no period: -2.57
  same count: 0.57
  same length: 1.49
  same measure: 1.37
  series: 1.85
  statement explained: 5.05
  switch: -2.08
  text: -4.29
  unit: 2.61
  words shared: 2.88
  zero or one: -1.1
