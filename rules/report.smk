IMAGE_RESULTS=[]
TABLE_RESULTS=[]
rule write_report:
    output: "x"
