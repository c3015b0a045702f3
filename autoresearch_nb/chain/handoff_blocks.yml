# The lines to paste for each stage that is left to a coding agent. A line whose slots are all empty is left out.
predict:
  Scope: "{scope}"
  Goal: "Pre-implementation risk analysis for: {goal}"
  Depth: standard
scenario:
  Scenario: "{goal} — explore edge cases before implementation"
  Domain: software
  Depth: standard
debug:
  Scope: "{scope}"
  Symptom: "Pre-implementation investigation: {goal}"
  Context: "Plan baseline metric: {baseline} — investigate current state before optimizing"
security:
  Scope: "{scope}"
  Focus: "Pre-implementation security audit for: {goal}"
reason:
  Task: "Adversarially refine approach for: {goal}"
  Domain: software
  Context: "Plan: scope={scope}, metric={metric}, direction={direction}"
learn:
  Mode: update
  Context: "Planning decision documented — goal: {goal}, metric: {metric}, baseline: {baseline}"
  Scope: "{scope}"
ship:
  Type: "{delivery}"
  Target: "{scope}"
  Context: "Plan validated: metric={checked_metric}, baseline={baseline}, verify passes"
