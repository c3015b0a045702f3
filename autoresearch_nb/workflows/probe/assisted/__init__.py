"""The probe's judgement when there is a model. Code checks each reply, and keeps the counting and the stopping."""
