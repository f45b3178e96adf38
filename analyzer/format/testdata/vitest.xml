<?xml version="1.0" encoding="UTF-8" ?>
<testsuites name="vitest tests" tests="4" failures="3" errors="0" time="0.019276836">
    <testsuite name="vt/broken.test.mjs" timestamp="2027-01-04T04:47:53.437Z" hostname="runner" tests="1" failures="1" errors="0" skipped="0" time="0">
        <testcase classname="vt/broken.test.mjs" name="vt/broken.test.mjs" time="0">
            <failure message="Cannot find module &apos;./gone.js&apos; imported from &apos;/home/runner/work/shop/shop/vt/broken.test.mjs&apos;" type="Error">
Error: Cannot find module &apos;./gone.js&apos; imported from &apos;/home/runner/work/shop/shop/vt/broken.test.mjs&apos;
 ❯ vt/broken.test.mjs:1:1

⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯
Serialized Error: { code: &apos;ERR_MODULE_NOT_FOUND&apos; }
Caused by: Caused by: Error: Failed to load url ./gone.js (resolved id: ./gone.js) in /home/runner/work/shop/shop/vt/broken.test.mjs. Does the file exist?
 ❯ loadAndTransform node_modules/vite/dist/node/chunks/config.js:22907:33
            </failure>
        </testcase>
    </testsuite>
    <testsuite name="vt/cart.test.mjs" timestamp="2027-01-04T04:47:53.528Z" hostname="runner" tests="3" failures="2" errors="0" skipped="0" time="0.019276836">
        <testcase classname="vt/cart.test.mjs" name="cart &gt; adds prices" time="0.017734454">
            <system-out>
adding

            </system-out>
            <failure message="expected 1 to be 2 // Object.is equality" type="AssertionError">
AssertionError: expected 1 to be 2 // Object.is equality

- Expected
+ Received

- 2
+ 1

 ❯ vt/cart.test.mjs:5:44
            </failure>
        </testcase>
        <testcase classname="vt/cart.test.mjs" name="cart &gt; handles no price" time="0.000510111">
            <failure message="Cannot read properties of undefined (reading &apos;net&apos;)" type="TypeError">
TypeError: Cannot read properties of undefined (reading &apos;net&apos;)
 ❯ src/cart.js:1:63
 ❯ exports.total src/cart.js:1:34
 ❯ vt/cart.test.mjs:7:41
            </failure>
        </testcase>
        <testcase classname="vt/cart.test.mjs" name="cart &gt; is ok" time="0.00012102">
        </testcase>
    </testsuite>
</testsuites>
