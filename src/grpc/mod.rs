//! The grpc module.
