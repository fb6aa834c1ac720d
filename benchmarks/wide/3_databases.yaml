# Database components and actions. `workloads.py` says what the keys mean.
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
