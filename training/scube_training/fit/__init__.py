"""Models that are fitted with scikit-learn, without PyTorch."""
