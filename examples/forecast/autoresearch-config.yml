goal: Forecast daily orders more exactly
repo: .
scope: train.py
metric: rmse
direction: lower
verify: python train.py
iterations: 25
