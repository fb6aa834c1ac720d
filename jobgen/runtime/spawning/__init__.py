"""Workers for slices where there is no fork: new processes, which are brought to the same point of the flow."""
