<?xml version="1.0" encoding="utf-8"?><testsuites name="pytest tests"><testsuite name="pytest" errors="1" failures="3" skipped="0" tests="5" time="0.293" timestamp="2027-01-04T04:47:43.790628+00:00" hostname="runner"><testcase classname="tests.test_money" name="test_refund" time="0.001"><failure message="assert 10.0 == 10.01&#10; +  where 10.0 = refund(10.01)">tests/test_money.py:12: in test_refund
    assert refund(10.01) == 10.01
E   assert 10.0 == 10.01
E    +  where 10.0 = refund(10.01)</failure></testcase><testcase classname="tests.test_money.TestLoad" name="test_load[{ - x]" time="0.001"><failure message="RuntimeError: bad price list&#10;see the docs">shop/money.py:10: in load
    return json.loads(text)
           ^^^^^^^^^^^^^^^^
/opt/hostedtoolcache/Python/3.11.7/x64/lib/python3.11/json/__init__.py:346: in loads
    return _default_decoder.decode(s)
           ^^^^^^^^^^^^^^^^^^^^^^^^^^
/opt/hostedtoolcache/Python/3.11.7/x64/lib/python3.11/json/decoder.py:337: in decode
    obj, end = self.raw_decode(s, idx=_w(s, 0).end())
               ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
/opt/hostedtoolcache/Python/3.11.7/x64/lib/python3.11/json/decoder.py:353: in raw_decode
    obj, end = self.scan_once(s, idx)
               ^^^^^^^^^^^^^^^^^^^^^^
E   json.decoder.JSONDecodeError: Expecting property name enclosed in double quotes: line 1 column 3 (char 2)

The above exception was the direct cause of the following exception:
tests/test_money.py:18: in test_load
    assert load(text) == [2]
           ^^^^^^^^^^
shop/money.py:12: in load
    raise RuntimeError("bad price list\nsee the docs") from error
E   RuntimeError: bad price list
E   see the docs</failure></testcase><testcase classname="tests.test_money.TestLoad" name="test_load[[1]]" time="0.001"><failure message="assert [1] == [2]&#10;  &#10;  At index 0 diff: 1 != 2&#10;  &#10;  Full diff: (-: missing in left side, +: extra in left side)&#10;    [&#10;  -     2,&#10;  ?     ^&#10;  +     1,&#10;  ?     ^&#10;    ]">tests/test_money.py:18: in test_load
    assert load(text) == [2]
E   assert [1] == [2]
E     
E     At index 0 diff: 1 != 2
E     
E     Full diff: (-: missing in left side, +: extra in left side)
E       [
E     -     2,
E     ?     ^
E     +     1,
E     ?     ^
E       ]</failure></testcase><testcase classname="tests.test_money" name="test_save" time="0.000"><error message="failed on setup with &quot;ConnectionError: no database&quot;">tests/test_money.py:7: in db
    raise ConnectionError("no database")
E   ConnectionError: no database</error></testcase><testcase classname="tests.test_money" name="test_ok" time="0.000" /></testsuite></testsuites>