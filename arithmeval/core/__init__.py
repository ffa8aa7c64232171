"""What every stage speaks: arms, tools, trials, results and errors."""
