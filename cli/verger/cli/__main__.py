from verger.cli.main import main

main(prog_name="verger")
