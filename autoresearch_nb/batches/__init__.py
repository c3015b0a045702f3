"""A notebook for each row of a table: the rows, what is done already, and the results."""
