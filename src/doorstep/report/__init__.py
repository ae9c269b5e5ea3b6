"""Tables, pictures, clips and the HTML page."""
