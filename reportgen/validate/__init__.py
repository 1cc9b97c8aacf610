"""How well new samples are predicted: folds, nested validation, held-out batches and scores."""
