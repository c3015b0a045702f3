# A review's fingerprint has these in place of the digests of the built-in checks and prompt. They are part of
# format 1 and never change, so an upgrade does not count as a change of the review.
checks: >-
  9268f59b53f3ff06 4d5b06b6cb830815 7b6fd9a5de9227a2 3f705f0d494fa089 fca9df53bac2a931 7646f55daa9a0d80
  bc9ee46b32dbc904 2b0d54aed93f7c4f f10ccd5845534ea4 b9b7458da6dd1ca1 295fc924eb67b3bd 611875843d9d4370
  e89157d1c70f37d1 3e2b735f7ef8fb2b 27a0a956b97c4626 2a62d316130e9b45 bcdc0e747dce34cd 7e491c6146fc742c
  dfcfab9dade605b2 0c6ba3b958c1e054 e7b991b658f4801c 04bd7c65322a22ba 4f9ff619cb8c9e0b 0a4dda353b3c475c
  eed14dea0bf757c5 abf7db6ed4ece73b fb494f4c2a636188 a884f57d76c2a3bd 87a093ce33d1cc78 aef2ce108cbd133e
  a2df0ea821208949 d7b1503dd2548a54 2c7c6a7a79da71c5 66cdc1ca01b77c32
prompt: "5bd5dbfb2bf338b5"
