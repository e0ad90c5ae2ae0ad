from graphsec.cli import run_program

run_program()
