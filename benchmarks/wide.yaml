# One workload for each kind of input, component and database action. `workloads.py` says what the keys mean.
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

sort:
  title: tSortRow
  steps: |
    - tFileInputDelimited: {file: IN/sales.csv, schema: sales}
    - tSortRow: [city, price desc]
    - tFileOutputDelimited: OUT/result.csv

sort_moments:
  title: tSortRow, by distinct timestamps
  steps: |
    - tFileInputDelimited: {file: IN/moments.csv, schema: moments}
    - tSortRow: [opened]
    - tFileOutputDelimited: OUT/result.csv

sort_sorted:
  title: tSortRow, of rows that are in order
  share: 0.5
  steps: |
    - tFileInputDelimited: {file: IN/sales.csv, schema: sales}
    - tSortRow: [id]
    - tFileOutputDelimited: OUT/result.csv

unique:
  title: tUniqRow
  steps: |
    - tFileInputDelimited: {file: IN/sales.csv, schema: sales}
    - tUniqRow: [customer, city]
    - tFileOutputDelimited: OUT/result.csv

aggregate:
  title: tAggregateRow, 10,000 groups
  steps: |
    - tFileInputDelimited: {file: IN/sales.csv, schema: sales}
    - tAggregateRow:
        group_by: [customer]
        columns:
          total: sum(row.price)
          mean: avg(row.discount)
          latest: max(row.sold)
          cities: count_distinct(row.city)
    - tFileOutputDelimited: OUT/result.csv

aggregate_distinct:
  title: tAggregateRow, with a group for each row
  steps: |
    - tFileInputDelimited: {file: IN/sales.csv, schema: sales}
    - tAggregateRow: {group_by: [id], columns: {total: sum(row.quantity)}}
    - tFileOutputDelimited: OUT/result.csv

filter_row:
  title: tFilterRow, with both outputs
  steps: |
    - tFileInputDelimited: {file: IN/sales.csv, schema: sales}
    - tFilterRow: {id: many, condition: row.quantity >= 5}
    - tFileOutputDelimited: OUT/result.csv
    - tFilterColumns: {from: many.reject, drop: [errorMessage]}
    - tFileOutputDelimited: OUT/few.csv

replicate:
  title: tFlowMeter, tReplicate, tSampleRow
  steps: |
    - tFileInputDelimited: {file: IN/sales.csv, schema: sales}
    - tFlowMeter: sales
    - tReplicate: {id: copies}
    - tFileOutputDelimited: OUT/result.csv
    - tSampleRow: {from: copies, range: 1..1000}
    - tFileOutputDelimited: OUT/sample.csv

bad_rows:
  title: Copy, with 15% of the rows rejected by the reader
  steps: |
    - tFileInputDelimited:
        id: sales
        file: IN/sales.csv
        schema:
          {id: integer, sold: date, city: string(8), product: string, quantity: integer, price: "decimal(10,2)",
           discount: double, customer: integer}
    - tFileOutputDelimited: OUT/result.csv
    - tFilterColumns: {from: sales.reject, keep: [id, city]}
    - tFileOutputDelimited: OUT/bad.csv

join:
  title: tJoin
  steps: |
    - tFileInputDelimited: {id: customers, file: IN/customers.csv, schema: customers}
    - tFileInputDelimited: {file: IN/sales.csv, schema: sales}
    - tJoin: {lookup: customers, keys: {customer: row.customer}, add: [name]}
    - tFileOutputDelimited: OUT/result.csv

large_lookup:
  title: tMap, with a lookup as large as its input
  steps: |
    - tFileInputDelimited: {id: same, file: IN/sales.csv, schema: sales}
    - tFileInputDelimited: {file: IN/sales.csv, schema: sales}
    - tMap:
        lookups:
          same: {keys: {id: row.id}}
        outputs:
          out: {keep: [id], columns: {city: same.city, price: same.price}}
    - tFileOutputDelimited: OUT/result.csv

convert_type:
  title: tConvertType
  steps: |
    - tFileInputDelimited: {file: IN/sales.csv, schema: sales}
    - tConvertType: {columns: {customer: string, quantity: double}}
    - tFileOutputDelimited: OUT/result.csv

replace:
  title: tReplace
  steps: |
    - tFileInputDelimited: {file: IN/sales.csv, schema: sales}
    - tReplace: [{column: city, search: " ", with: _}]
    - tFileOutputDelimited: OUT/result.csv

normalize:
  title: tNormalize
  steps: |
    - tFileInputDelimited: {file: IN/sales.csv, schema: sales}
    - tNormalize: {column: city, separator: " "}
    - tFileOutputDelimited: OUT/result.csv

denormalize:
  title: tFilterColumns, tDenormalize
  steps: |
    - tFileInputDelimited: {file: IN/sales.csv, schema: sales}
    - tFilterColumns: {keep: [customer, product]}
    - tDenormalize: {columns: {product: ";"}}
    - tFileOutputDelimited: OUT/result.csv

extract_delimited:
  title: tExtractDelimitedFields
  steps: |
    - tFileInputDelimited: {file: IN/sales.csv, schema: sales}
    - tExtractDelimitedFields: {column: city, separator: " ", schema: {town: string, zone: integer}}
    - tFilterColumns: {keep: [id, town, zone]}
    - tFileOutputDelimited: OUT/result.csv

extract_regex:
  title: tExtractRegexFields
  steps: |
    - tFileInputDelimited: {file: IN/sales.csv, schema: sales}
    - tExtractRegexFields: {column: product, regex: '(.+)-(\d+)', schema: {word: string, number: integer}}
    - tFilterColumns: {keep: [id, word, number]}
    - tFileOutputDelimited: OUT/result.csv

extract_json:
  title: tExtractJSONFields
  share: 0.2
  steps: |
    - tFileInputDelimited: {file: IN/documents.csv, schema: documents}
    - tExtractJSONFields: {column: json, schema: {city: string, quantity: integer}}
    - tFilterColumns: {drop: [json, xml]}
    - tFileOutputDelimited: OUT/result.csv

extract_xml:
  title: tExtractXMLField
  share: 0.2
  steps: |
    - tFileInputDelimited: {file: IN/documents.csv, schema: documents}
    - tExtractXMLField: {column: xml, loop: /sale, schema: {city: string, quantity: integer}}
    - tFilterColumns: {drop: [json, xml]}
    - tFileOutputDelimited: OUT/result.csv

split_row:
  title: tSplitRow
  steps: |
    - tFileInputDelimited: {file: IN/sales.csv, schema: sales}
    - tSplitRow: [{id: row.id, label: row.city}, {id: row.id, label: row.product}]
    - tFileOutputDelimited: OUT/result.csv

unite:
  title: tUnite
  steps: |
    - tFileInputDelimited: {id: one, file: IN/sales.csv, schema: sales}
    - tFileInputDelimited: {id: other, file: IN/sales.csv, schema: sales}
    - tUnite: {from: [one, other]}
    - tFileOutputDelimited: OUT/result.csv

compliance:
  title: tSchemaComplianceCheck
  steps: |
    - tFileInputDelimited: {file: IN/sales.csv, schema: sales}
    - tSchemaComplianceCheck: {schema: {city: string(20) required}}
    - tFileOutputDelimited: OUT/result.csv

pivot:
  title: tPivotToColumnsDelimited
  steps: |
    - tFileInputDelimited: {file: IN/sales.csv, schema: sales}
    - tPivotToColumnsDelimited:
        {file: OUT/result.csv, group_by: [city], pivot: discount, value: quantity, function: sum}

python_row:
  title: tPythonRow
  steps: |
    - tFileInputDelimited: {file: IN/sales.csv, schema: sales}
    - tPythonRow:
        add: {initial: string(1)}
        code: |
          output_row.city = input_row.city.title()
          output_row.initial = input_row.city[0]
    - tFileOutputDelimited: OUT/result.csv

python_flex:
  title: tPythonFlex, with a running total
  steps: |
    - tFileInputDelimited: {file: IN/sales.csv, schema: sales}
    - tPythonFlex:
        add: {so_far: long}
        start: total = 0
        main: output_row.so_far = total = total + input_row.quantity
    - tFileOutputDelimited: OUT/result.csv

log_row:
  title: tLogRow
  steps: |
    - tFileInputDelimited: {file: IN/sales.csv, schema: sales}
    - tLogRow:

log_table:
  title: tLogRow, as a table
  share: 0.1
  steps: |
    - tFileInputDelimited: {file: IN/sales.csv, schema: sales}
    - tLogRow: table

hash_rows:
  title: tHashOutput, tHashInput
  steps: |
    - tFileInputDelimited: {file: IN/sales.csv, schema: sales}
    - tHashOutput: kept
    - tHashInput: kept
    - tFileOutputDelimited: OUT/result.csv

buffer_rows:
  title: tBufferOutput, tBufferInput
  steps: |
    - tFileInputDelimited: {file: IN/sales.csv, schema: sales}
    - tBufferOutput:
    - tBufferInput:
    - tFileOutputDelimited: OUT/result.csv

fixed_flow:
  title: tFixedFlowInput, repeated
  steps: |
    - tFixedFlowInput: {values: {id: 1, city: "Cluj"}, repeat: "${context.ROWS}"}
    - tFileOutputDelimited: OUT/result.csv

row_generator:
  title: tRowGenerator
  steps: |
    - tRowGenerator:
        rows: ${context.ROWS}
        columns:
          id: Numeric.sequence("id", 1, 1)
          code: f"C{row.id}"
    - tFileOutputDelimited: OUT/result.csv

text_routines:
  title: Five StringHandling routines
  steps: |
    - tFileInputDelimited: {file: IN/sales.csv, schema: sales}
    - tMap:
        outputs:
          out:
            keep: [id]
            columns:
              left: StringHandling.LEFT(row.city, 3)
              padded: StringHandling.LPAD(row.city, 12, "*")
              changed: StringHandling.CHANGE(row.product, "[0-9]+", "#")
              upper: StringHandling.UPCASE(row.product)
              length: StringHandling.LEN(row.product)
    - tFileOutputDelimited: OUT/result.csv

date_routines:
  title: Four TalendDate routines
  steps: |
    - tFileInputDelimited: {file: IN/sales.csv, schema: sales}
    - tMap:
        outputs:
          out:
            keep: [id]
            columns:
              due date: TalendDate.addDate(row.sold, 1, "MM")
              month_end date: TalendDate.getLastDayOfMonth(row.sold)
              age: TalendDate.diffDate(row.sold, date(2024, 1, 1), "dd")
              year: TalendDate.getPartOfDate("YEAR", row.sold)
    - tFileOutputDelimited: OUT/result.csv

number_routines:
  title: Four Numeric and Mathematical routines
  steps: |
    - tFileInputDelimited: {file: IN/sales.csv, schema: sales}
    - tMap:
        outputs:
          out:
            keep: [id]
            columns:
              number: Numeric.sequence("rows", 1, 1)
              root: Mathematical.SQRT(row.quantity)
              rest: Mathematical.MOD(row.customer, 7)
              size: Mathematical.ABS(row.discount)
    - tFileOutputDelimited: OUT/result.csv

sqlite_output:
  title: Into SQLite, and out again
  steps: |
    - tFileInputDelimited: {file: IN/sales.csv, schema: sales}
    - tDBOutput: {driver: sqlite, database: OUT/sales.db, table: sales, table_action: create}
    - tDBInput: {driver: sqlite, database: OUT/sales.db, query: select * from sales, schema: sales}
    - tFileOutputDelimited: OUT/result.csv
    - tFileDelete: OUT/sales.db

db_update:
  title: MySQL update
  share: 0.2
  table: half
  peers: [pymysql]
  steps: |
    - tFileInputDelimited: {file: IN/sales.csv, schema: sales}
    - tDBOutput: {DATABASE, table: sales, action: update, skip_unmatched: true}

db_upsert:
  title: MySQL upsert
  share: 0.2
  table: half
  peers: [pymysql]
  steps: |
    - tFileInputDelimited: {file: IN/sales.csv, schema: sales}
    - tDBOutput: {DATABASE, table: sales, action: upsert}

db_on_duplicate_update:
  title: MySQL on_duplicate_update
  share: 0.2
  table: half
  peers: [pymysql]
  steps: |
    - tFileInputDelimited: {file: IN/sales.csv, schema: sales}
    - tDBOutput: {DATABASE, table: sales, action: on_duplicate_update}

db_insert_ignore:
  title: MySQL insert_ignore
  share: 0.2
  table: half
  peers: [pymysql]
  steps: |
    - tFileInputDelimited: {file: IN/sales.csv, schema: sales}
    - tDBOutput: {DATABASE, table: sales, action: insert_ignore}

db_replace:
  title: MySQL replace
  share: 0.2
  table: half
  peers: [pymysql]
  steps: |
    - tFileInputDelimited: {file: IN/sales.csv, schema: sales}
    - tDBOutput: {DATABASE, table: sales, action: replace}

db_delete:
  title: MySQL delete
  share: 0.2
  table: full
  peers: [pymysql]
  steps: |
    - tFileInputDelimited: {file: IN/sales.csv, schema: sales}
    - tDBOutput: {DATABASE, table: sales, action: delete}

db_row:
  title: tDBRow for each row
  share: 0.1
  table: half
  peers: [pymysql]
  steps: |
    - tFileInputDelimited: {id: sales, file: IN/sales.csv, schema: sales}
    - tDBRow: {from: sales, DATABASE, query: "update sales set quantity = ${row.quantity} where id = ${row.id}"}

db_function:
  title: tDBSP for each row
  share: 0.03
  table: empty
  peers: [pymysql]
  steps: |
    - tFileInputDelimited: {id: sales, file: IN/sales.csv, schema: sales}
    - tDBSP: {from: sales, DATABASE, function: twice, arguments: [row.id], returns: doubled integer}

db_reload:
  title: tFlowToIterate, with a tDBInput on one tDBConnection for each row
  share: 0.01
  table: full
  peers: [pymysql]
  steps: |
    - tDBConnection: {id: shop, DATABASE}
    - tFileInputDelimited: {file: IN/sales.csv, schema: sales}
    - tFlowToIterate:
        id: sale
        each:
          - tDBInput:
              connection: shop
              query: select id, city from sales where id = ${globalMap["sale.id"]}
              schema: {id: integer, city: string}
          - tLogRow:
    - tDBCommit: shop

postgresql:
  title: Into PostgreSQL, and out again
  share: 0.2
  server: postgresql
  steps: |
    - tFileInputDelimited: {file: IN/sales.csv, schema: sales}
    - tDBOutput: {DATABASE, table: sales, table_action: drop_and_create}
    - tDBInput: {DATABASE, query: select * from sales, schema: sales}
    - tFileOutputDelimited: OUT/result.csv

postgresql_upsert:
  title: Half of the rows into PostgreSQL, then an upsert of all
  share: 0.1
  server: postgresql
  steps: |
    - tFileInputDelimited: {file: IN/sales.csv, schema: sales}
    - tFilterRow: row.id % 2 == 0
    - tDBOutput: {DATABASE, table: sales, table_action: drop_and_create}
    - tFileInputDelimited: {file: IN/sales.csv, schema: sales}
    - tDBOutput: {DATABASE, table: sales, action: upsert}

scd:
  title: "tDBSCD on SQLite: a first load, then one with a tenth changed"
  share: 0.2
  steps: |
    - tFileInputDelimited: {file: IN/sales.csv, schema: sales}
    - tFilterColumns: {keep: [id, city]}
    - tDBSCD:
        {driver: sqlite, database: OUT/sales.db, table: places, table_action: create_if_missing, type2: [city],
         version_column: version, active_column: active}
    - tFileInputDelimited: {file: IN/sales.csv, schema: sales}
    - tMap: {outputs: {out: {keep: [id], columns: {city: row.city if row.id % 10 else "moved"}}}}
    - tDBSCD:
        {driver: sqlite, database: OUT/sales.db, table: places, type2: [city], version_column: version,
         active_column: active}
    - tDBInput:
        driver: sqlite
        database: OUT/sales.db
        query: select id, city, version, active from places where id % 10 = 0
        schema: {id: integer, city: string, version: integer, active: integer}
    - tFileOutputDelimited: OUT/result.csv
    - tFileDelete: OUT/sales.db

file_facts:
  title: tFileProperties with md5, tFileRowCount
  peers: [plain]
  steps: |
    - tFileProperties: {file: IN/sales.csv, md5: true}
    - tLogRow:
    - tFileRowCount: IN/sales.csv

file_copy:
  title: tFileCopy
  peers: [plain]
  steps: |
    - tFileCopy: {file: IN/sales.csv, to: "${context.OUT}"}

archives:
  title: tFileArchive, tFileUnarchive
  peers: [plain]
  steps: |
    - tFileArchive: {file: IN/sales.csv, to: OUT/sales.zip, level: 6}
    - tFileUnarchive: {file: OUT/sales.zip, to: "${context.OUT}"}
    - tFileDelete: OUT/sales.zip

many_files:
  title: tFileTouch, tFileList, tFileExist and tFileDelete, with a file for each row
  share: 0.01
  peers: [plain]
  steps: |
    - tLoop:
        id: number
        last: ${context.ROWS}
        each:
          - tFileTouch: ${context.OUT}/${globalMap["number_CURRENT_VALUE"]}.flag
    - tFileList:
        id: flags
        directory: ${context.OUT}
        mask: "*.flag"
        each:
          - tFileExist: ${globalMap["flags_CURRENT_FILEPATH"]}
          - tFileDelete: ${globalMap["flags_CURRENT_FILEPATH"]}

iterate:
  title: tFlowToIterate, tSetGlobalVar, tIterateToFlow
  share: 0.1
  peers: [plain]
  steps: |
    - tFileInputDelimited: {file: IN/sales.csv, schema: sales}
    - tFlowToIterate:
        id: sale
        each:
          - tSetGlobalVar: {values: {city: globalMap.get("sale.city")}}
    - tIterateToFlow: {values: {id integer: globalMap.get("sale.id"), city string: globalMap.get("city")}}
    - tFileOutputDelimited: OUT/result.csv

warnings:
  title: tWarn for each row
  share: 0.1
  peers: [plain]
  steps: |
    - tFileInputDelimited: {id: sales, file: IN/sales.csv, schema: sales}
    - tWarn: {from: sales, message: "sale ${row.id}"}

system:
  title: tSystem in tLoop, once for each row
  share: 0.002
  peers: [plain]
  steps: |
    - tLoop: {last: "${context.ROWS}", each: [tSystem: {command: ["true"]}]}

rest_client:
  title: tRESTClient for each row
  share: 0.005
  server: web
  peers: [plain]
  steps: |
    - tFileInputDelimited: {id: sales, file: IN/sales.csv, schema: sales}
    - tRESTClient: {from: sales, url: "${context.URL}/${row.id}"}
    - tFilterColumns: {keep: [id, body]}
    - tFileOutputDelimited: OUT/result.csv

send_mail:
  title: tSendMail for each row
  share: 0.001
  server: mail
  peers: [plain]
  steps: |
    - tFileInputDelimited: {id: sales, file: IN/sales.csv, schema: sales}
    - tSendMail:
        {from: sales, host: 127.0.0.1, port: "${context.URL}", tls: none, sender: etl@example.org,
         to: sales@example.org, subject: "Sale ${row.id}", text: "${row.city}"}

child_calls:
  title: tRunJob in tLoop, once for each row
  share: 0.01
  peers: []
  steps: |
    - tLoop: {last: "${context.ROWS}", each: [tRunJob: {job: start_up}]}
