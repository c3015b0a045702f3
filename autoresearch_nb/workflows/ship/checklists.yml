# What only a person can judge, by type. The items of code are in checklist.py.
deployment:
  - {name: environment, level: BLOCKER, text: The target environment has its settings and secrets}
  - {name: way-back, level: BLOCKER, text: There is a way back to the version that runs now}
  - {name: ci, level: WARNING, text: CI has built this commit}
  - {name: health, level: WARNING, text: A health check will show whether it works}
  - {name: monitoring, level: WARNING, text: Somebody will be alerted if it fails}
  - {name: flags, level: WARNING, text: Its feature flags are set as intended}
content:
  - &finished {name: finished, level: BLOCKER, text: No placeholder is left in it}
  - &links {name: links, level: BLOCKER, text: Every link leads where it should}
  - &preview {name: preview, level: BLOCKER, text: You have seen it as its readers will}
  - &proofread {name: proofread, level: WARNING, text: It has been proofread}
  - &images {name: images, level: WARNING, text: Each image has a text in its place for those who cannot see it}
  - {name: metadata, level: WARNING, text: "It has a title, a summary, an author and a date"}
docs:
  - *finished
  - *links
  - {name: examples, level: BLOCKER, text: Its examples work with the current version}
  - *preview
  - *proofread
  - *images
config:
  - {name: valid, level: BLOCKER, text: The program that reads it accepts it}
  - {name: no-secrets, level: BLOCKER, text: It holds no secret}
  - {name: way-back, level: BLOCKER, text: The settings that it replaces are kept}
  - {name: tried, level: WARNING, text: It has been tried outside production}
  - {name: reviewed, level: WARNING, text: Somebody else has read the difference}
marketing-email:
  - {name: recipients, level: BLOCKER, text: "The list is the right one, and all on it have agreed to get mail"}
  - {name: unsubscribe, level: BLOCKER, text: "It has a working way to unsubscribe, and your postal address"}
  - *links
  - *preview
  - {name: sender, level: WARNING, text: "The subject, the sender and the address for replies are set"}
  - {name: plain, level: WARNING, text: It reads well on a phone and as plain text}
marketing-campaign:
  - {name: budget, level: BLOCKER, text: The budget is approved}
  - {name: landing, level: BLOCKER, text: The page that it leads to is live}
  - *finished
  - *preview
  - {name: audience, level: WARNING, text: The audience and the schedule are set}
  - {name: tracking, level: WARNING, text: Its results will be measured}
sales:
  - {name: names, level: BLOCKER, text: The customer is named correctly throughout}
  - {name: prices, level: BLOCKER, text: The prices are today's and approved}
  - *finished
  - *preview
  - {name: next-step, level: WARNING, text: "It says what to do next, and whom to contact"}
  - *proofread
research:
  - {name: numbers, level: BLOCKER, text: Its numbers and figures come from the final analysis}
  - {name: citations, level: BLOCKER, text: Each citation has been checked against its source}
  - *finished
  - *preview
  - {name: method, level: WARNING, text: The method and the data are described well enough to repeat it}
  - {name: abstract, level: WARNING, text: The abstract and the conclusion claim only what was shown}
design:
  - {name: formats, level: BLOCKER, text: It is exported in every format and size that was asked for}
  - *finished
  - *preview
  - {name: contrast, level: WARNING, text: Its text has a contrast of at least 4.5 to 1}
  - {name: brand, level: WARNING, text: It follows the brand's rules}
  - {name: sources, level: WARNING, text: The source files and the notes for builders go with it}
