# What a finished run offers, as the words on a button and the chain that they stand for.
offers:
  probe:
    Write a plan for the team: blueprint
    Optimise a number: plan,loop
  research:
    Write a plan for the team: blueprint
  blueprint:
    Review the plan: converge

# Stages that are left to a coding agent. A line whose slots are all empty is left out.
handed_off:
  predict:
    purpose: A panel of reviewers looks for trouble before the work starts.
    keys:
      Scope: "{scope}"
      Goal: "Pre-implementation risk analysis for: {goal}"
      Depth: standard
  scenario:
    purpose: Edge cases and ways to fail are listed before the work starts.
    keys:
      Scenario: "{goal} — explore edge cases before implementation"
      Domain: software
      Depth: standard
  debug:
    purpose: The code that the work builds on is searched for bugs.
    keys:
      Scope: "{scope}"
      Symptom: "Pre-implementation investigation: {goal}"
      Context: "Plan baseline metric: {baseline} — investigate current state before optimizing"
  security:
    purpose: The scope is audited for threats.
    keys:
      Scope: "{scope}"
      Focus: "Pre-implementation security audit for: {goal}"
  reason:
    purpose: The approach is attacked and rewritten until it holds.
    keys:
      Task: "Adversarially refine approach for: {goal}"
      Domain: software
      Context: "Plan: scope={scope}, metric={metric}, direction={direction}"
  learn:
    purpose: The documentation is brought up to date with what was decided.
    keys:
      Mode: update
      Context: "Planning decision documented — goal: {goal}, metric: {metric}, baseline: {baseline}"
      Scope: "{scope}"
  ship:
    purpose: The result is checked, rehearsed and delivered.
    keys:
      Type: "{delivery}"
      Target: "{scope}"
      Context: "Plan validated: metric={checked_metric}, baseline={baseline}, verify passes"
