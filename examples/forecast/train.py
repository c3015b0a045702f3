"""Forecasts a shop's daily orders from the days before, with a linear model trained by gradient descent."""

import math
import random

LAGS = 2  # tune: 1..14
LEARNING_RATE = 0.001  # tune: 0.0005..0.05 log
EPOCHS = 3  # tune: 1..20
WEIGHT_DECAY = 0.1  # tune: 0.0001..0.3 log


def fit(days: list[float]) -> list[float]:
    weights = [0.0] * LAGS
    for _ in range(EPOCHS):
        for today in range(LAGS, len(days)):
            error = predict(weights, days[:today]) - days[today]
            for lag in range(LAGS):
                weights[lag] -= LEARNING_RATE * (error * days[today - 1 - lag] + WEIGHT_DECAY * weights[lag])
    return weights


def predict(weights: list[float], past: list[float]) -> float:
    return sum(weight * past[-1 - lag] for lag, weight in enumerate(weights))


# autoresearch: protect
# Made-up orders, as departures from the mean: a weekly rhythm, a slow season and chance.
chance = random.Random(0)
week = [-0.6, -0.8, -0.4, 0.0, 0.9, 1.5, -0.6]
orders = [week[day % 7] + 0.5 * math.sin(day / 40) + chance.gauss(0, 0.2) for day in range(500)]
model = fit(orders[:400])
errors = [predict(model, orders[:day]) - orders[day] for day in range(400, 500)]
print(f"METRIC rmse={math.sqrt(sum(error**2 for error in errors) / len(errors)):.5f}")
# autoresearch: end
