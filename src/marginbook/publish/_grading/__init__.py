"""`marginbook grade`: find each student's answers, check them, and keep the sheet."""
