"""The inputs of a job, in the form that the engines and the wire share."""
