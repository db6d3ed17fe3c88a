"""Why a model is slow: its costliest variables, summands and rules, by their source positions."""
