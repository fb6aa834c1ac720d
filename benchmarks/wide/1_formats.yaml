# Kinds of input, and formats. `workloads.py` says what the keys mean.
copy:
  title: Typed CSV copy, 8 columns
  steps: |
    - tFileInputDelimited: {file: IN/sales.csv, schema: sales}
    - tFileOutputDelimited: OUT/result.csv

copy_wide:
  title: Copy, 100 columns
  share: 0.1
  steps: |
    - tFileInputDelimited: {file: IN/wide.csv, schema: wide}
    - tFileOutputDelimited: OUT/result.csv

copy_decimals:
  title: Copy, distinct decimals
  steps: |
    - tFileInputDelimited: {file: IN/decimals.csv, schema: decimals}
    - tFileOutputDelimited: OUT/result.csv

copy_moments:
  title: Copy, distinct timestamps
  steps: |
    - tFileInputDelimited: {file: IN/moments.csv, schema: moments}
    - tFileOutputDelimited: OUT/result.csv

copy_notes:
  title: Copy, long quoted text with line breaks
  share: 0.5
  steps: |
    - tFileInputDelimited: {file: IN/notes.csv, schema: notes}
    - tFileOutputDelimited: OUT/result.csv

copy_latin9:
  title: Copy, Latin-9 with decimal commas
  steps: |
    - tFileInputDelimited: {file: IN/french.csv, schema: french, encoding: iso-8859-15}
    - tFileOutputDelimited: OUT/result.csv

copy_sparse:
  title: Copy, 60% nulls
  steps: |
    - tFileInputDelimited: {file: IN/sparse.csv, schema: sparse}
    - tFileOutputDelimited: OUT/result.csv

positional_input:
  title: tFileInputPositional
  steps: |
    - tFileInputPositional: {file: IN/sales.txt, schema: sales, widths: "14,14,14,14,14,14,14,14"}
    - tFileOutputDelimited: OUT/result.csv

full_row_input:
  title: tFileInputFullRow
  steps: |
    - tFileInputFullRow: IN/sales.txt
    - tFileOutputDelimited: OUT/result.csv

properties_input:
  title: tFileInputProperties
  share: 0.2
  peers: [plain]
  steps: |
    - tFileInputProperties: IN/sales.properties
    - tFileOutputDelimited: OUT/result.csv

excel_input:
  title: tFileInputExcel
  share: 0.2
  steps: |
    - tFileInputExcel: {file: IN/sales.xlsx, schema: sales}
    - tFileOutputDelimited: OUT/result.csv

excel_output:
  title: tFileOutputExcel
  share: 0.2
  steps: |
    - tFileInputDelimited: {file: IN/sales.csv, schema: sales}
    - tFileOutputExcel: OUT/result.xlsx

json_input:
  title: tFileInputJSON
  steps: |
    - tFileInputJSON: {file: IN/sales.jsonl, schema: sales}
    - tFileOutputDelimited: OUT/result.csv

json_output:
  title: tFileOutputJSON
  steps: |
    - tFileInputDelimited: {file: IN/sales.csv, schema: sales}
    - tFileOutputJSON: {file: OUT/result.jsonl, lines: true}

xml_input:
  title: tFileInputXML
  share: 0.2
  steps: |
    - tFileInputXML: {file: IN/sales.xml, loop: /rows/row, schema: sales}
    - tFileOutputDelimited: OUT/result.csv

xml_output:
  title: tFileOutputXML
  share: 0.2
  steps: |
    - tFileInputDelimited: {file: IN/sales.csv, schema: sales}
    - tFileOutputXML: OUT/result.xml
