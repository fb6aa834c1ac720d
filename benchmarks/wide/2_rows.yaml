# The components that work on rows. `workloads.py` says what the keys mean.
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
