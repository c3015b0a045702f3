"""Carries what one stage has established to the next."""
