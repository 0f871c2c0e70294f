"""What every backend shares: the problem, the contract, the validator and the formats."""
