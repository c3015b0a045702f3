"""Asks a language model for judgement: a hosted one, an OpenAI-compatible server, or an agent's command."""
