apiVersion: v2
name: service
version: 0.1.0
