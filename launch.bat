@echo off
rem Double-click on Windows. Any Python 3 will do here: launch.py looks for 3.15.
setlocal
set "PYTHON=py -3"
%PYTHON% -c "" >nul 2>nul || set "PYTHON=python"
%PYTHON% -c "" >nul 2>nul || set PYTHON="%LOCALAPPDATA%\Programs\Python\Python315\python.exe"
%PYTHON% -c "" >nul 2>nul || goto missing
%PYTHON% "%~dp0launch.py" %*
set "STATUS=%errorlevel%"
if not "%STATUS%"=="0" if "%~1"=="" pause
exit /b %STATUS%

:missing
set "SPOKEN=en"
reg query "HKCU\Control Panel\International" /v LocaleName 2>nul | find "zh-" >nul && set "SPOKEN=zh_CN"
chcp 65001 >nul
type "%~dp0launcher\get_python.%SPOKEN%.txt"
pause
exit /b 1
