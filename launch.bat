@echo off
rem Double-click on Windows.
setlocal
set "PYTHON=py -3"
%PYTHON% -c "" >nul 2>nul || set "PYTHON=python"
%PYTHON% -c "" >nul 2>nul || goto missing
%PYTHON% "%~dp0launch.py" %*
set "STATUS=%errorlevel%"
if not "%STATUS%"=="0" if "%~1"=="" pause
exit /b %STATUS%

:missing
echo Gridworld Studio needs Python 3.11 or later: https://www.python.org/downloads/
pause
exit /b 1
