"""`marginbook grade`: put each submission in order, and have nbgrader mark it."""
