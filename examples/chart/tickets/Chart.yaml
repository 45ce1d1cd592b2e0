apiVersion: v2
name: tickets
version: 1.0.0
