"""What every workflow shares: questions, effects, the journal, the driver and the files it writes."""
