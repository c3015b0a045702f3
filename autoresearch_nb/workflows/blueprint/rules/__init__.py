"""Reading a request and drafting a design without a model."""
