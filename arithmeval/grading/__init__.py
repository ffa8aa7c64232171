"""Pure functions: text to number, number to verdict, trial to cause."""
