//! Neural networks as data: layers, bases, initialisation and derivative channels.
