//! Shapes, set operations, named faces and the interfaces between subdomains.
