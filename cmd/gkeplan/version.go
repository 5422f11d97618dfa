package main

func version() string { return "devel" }
