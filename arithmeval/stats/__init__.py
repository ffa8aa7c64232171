"""Pure functions: intervals, paired tests and the regression gate."""
