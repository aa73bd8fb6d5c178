"""Finding, confirming and simplifying the inputs on which a claim fails."""
