"""Charts: a DataFrame goes in, and an Axes comes out. Nothing here touches pyplot or its global style."""
