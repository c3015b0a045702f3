from hypothesis import HealthCheck, settings

# The same examples on every machine, and no verdict that depends on its speed.
settings.register_profile("seeded", derandomize=True, deadline=None, suppress_health_check=[HealthCheck.too_slow])
settings.load_profile("seeded")
