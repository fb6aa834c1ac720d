# Actions, iterations and other systems. `workloads.py` says what the keys mean.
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
