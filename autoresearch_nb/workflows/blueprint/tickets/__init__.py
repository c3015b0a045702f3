"""A ticket for each unit of a plan, as a file to import or as GitHub issues."""
