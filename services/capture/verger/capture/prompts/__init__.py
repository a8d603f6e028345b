"""What the model is asked: with the tool over several turns, or for one JSON reply."""
